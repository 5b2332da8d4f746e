import { Inngest, InngestMiddleware } from "inngest";

export const inngest = new Inngest({ id: "shop" });

export const define = (options, handler, client = inngest) =>
  client.createFunction(options, options.trigger ?? { event: "order/placed" }, handler);

// Results are saved in an envelope, and the function is given a greeting.
export const sealing = new InngestMiddleware({
  name: "sealing",
  init: () => ({
    onFunctionRun: () => ({
      transformInput: ({ steps }) => ({ ctx: { greeting: "hello" }, steps: steps.map((step) => (step.data ? { ...step, data: step.data.sealed } : step)) }),
      transformOutput: ({ result, step }) => (step && !result.error ? { result: { data: { sealed: result.data } } } : undefined),
    }),
  }),
});
