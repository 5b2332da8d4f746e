import { Inngest, Middleware } from "inngest";

export const inngest = new Inngest({ id: "shop" });

export const define = (options, handler, client = inngest) =>
  client.createFunction({ ...options, triggers: options.trigger ?? { event: "order/placed" } }, handler);

// Results are saved in an envelope, and the function is given a greeting.
export class sealing extends Middleware.BaseMiddleware {
  id = "sealing";
  transformFunctionInput(input) {
    return { ...input, ctx: { ...input.ctx, greeting: "hello" } };
  }
  async wrapStepHandler({ next }) {
    return { sealed: await next() };
  }
  async wrapStep({ next }) {
    return (await next()).sealed;
  }
}
