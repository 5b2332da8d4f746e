// Replies in the formats of the language model APIs, which SDKs and agent libraries parse strictly.

/**
 * @typedef {Record<string, any>} Json
 * @typedef {{name: string, schema?: Json}} Tool
 * @typedef {{id: string, name: string, input: unknown}} ToolCall
 */

/** After this many replies in one conversation no tool is called, so that a loop of agents ends. */
const mostTurns = 6;
const embeddingSize = 8;

/** @type {Record<string, string>} */
const formats = {
  "date-time": "2030-01-01T00:00:00.000Z",
  date: "2030-01-01",
  time: "00:00:00",
  email: "mock@example.com",
  uri: "https://example.com/mock",
  uuid: "00000000-0000-4000-8000-000000000000",
};

/** @type {(value: unknown) => Json[]} */
const list = (value) => (Array.isArray(value) ? value.map(Object) : []);

/**
 * Returns a value that fits a JSON schema.
 * @param {Json} root
 * @param {number} turn picks among the values of an enum
 */
export function fitting(root, turn = 0) {
  const deepest = 8;
  /** @type {(schema: Json, depth: number) => unknown} */
  const fit = (schema, depth) => {
    if (depth > 2 * deepest) return null;
    const inner = (/** @type {unknown} */ part) => fit(Object(part), depth + 1);
    if (schema.$ref) return inner(String(schema.$ref).split("/").slice(1).reduce((part, key) => part?.[key], root));
    if ("const" in schema) return schema.const;
    if (schema.enum) return schema.enum[turn % schema.enum.length];
    if (schema.allOf) return schema.allOf.map(inner).reduce((/** @type {Json} */ all, /** @type {Json} */ part) => ({ ...all, ...part }));
    const choice = list(schema.anyOf ?? schema.oneOf).find((option) => option.type !== "null" && !option.not);
    if (choice) return inner(choice);
    const types = [schema.type ?? (schema.properties ? "object" : "string")].flat().map((type) => String(type).toLowerCase());
    const type = types.find((type) => type !== "null");
    if (type === "boolean") return true;
    if (type === "string") return formats[schema.format] ?? "mock".padEnd(schema.minLength ?? 0, "x").slice(0, schema.maxLength);
    if (type === "number" || type === "integer") return numberWithin(schema, type === "integer");
    if (type === "object") return Object.fromEntries(Object.entries(schema.properties ?? {}).map(([key, part]) => [key, inner(part)]));
    if (type !== "array") return null;
    const tuple = schema.prefixItems ?? schema.items;
    if (Array.isArray(tuple)) return tuple.map(inner);
    return Array.from({ length: Math.max(Number(schema.minItems ?? 0), depth < deepest ? 1 : 0) }, () => inner(schema.items));
  };
  return fit(Object(root), 0);
}

/** @type {(schema: Json, whole: boolean) => number} */
function numberWithin({ minimum, maximum, exclusiveMinimum, exclusiveMaximum }, whole) {
  const step = whole ? 1 : 0.01;
  const least = typeof exclusiveMinimum === "number" ? exclusiveMinimum + step : (minimum ?? -Infinity);
  const most = typeof exclusiveMaximum === "number" ? exclusiveMaximum - step : (maximum ?? Infinity);
  return Math.min(Math.max(1, least), most);
}

/**
 * Calls each tool that the conversation has not called yet.
 * @param {Tool[]} tools
 * @param {Json} body
 * @returns {ToolCall[]}
 */
function toolCalls(tools, body) {
  const turns = list(body.messages ?? body.contents ?? body.input).filter(({ role, type }) => role === "assistant" || role === "model" || type === "function_call");
  if (turns.length >= mostTurns) return [];
  const parts = turns.flatMap((turn) => [turn, ...list(turn.tool_calls), ...list(turn.content), ...list(turn.parts)]);
  const called = new Set(parts.map((part) => (part.function ?? part.functionCall ?? part).name));
  const calls = tools.filter(({ name }) => name && !called.has(name)).map(({ name, schema }, i) => ({
    id: `call_${turns.length}_${i}`,
    name,
    input: fitting({ type: "object", ...schema }, turns.length),
  }));
  return routed(calls, body, turns.length);
}

/**
 * AgentKit's router lists the agents only in its prompt. Each is chosen in turn, and then none.
 * @param {ToolCall[]} calls
 * @param {Json} body
 * @param {number} turn
 */
function routed(calls, body, turn) {
  const choice = calls.find(({ name }) => name === "select_agent");
  if (!choice) return calls;
  const text = JSON.stringify(body);
  const agents = [...text.matchAll(/<name>(.*?)<\/name>/g)].map((match) => JSON.parse(`"${match[1]}"`));
  if (agents.length === 0) return calls;
  const name = agents[turn];
  return name === undefined ? [] : [{ ...choice, input: { ...Object(choice.input), name } }];
}

/** @type {(schema: Json | undefined, text: unknown) => unknown} */
const content = (schema, text) => (schema ? JSON.stringify(fitting(schema)) : text);

/** @type {(size: unknown) => number[]} */
const vector = (size) => Array(Number(size) || embeddingSize).fill(0.125);

/** @typedef {(body: Json, text: unknown) => Json} Format */

/** @type {Format} */
function chat(body, text) {
  const tools = body.tool_choice === "none" ? [] : list(body.tools).map((tool) => ({ name: tool.function?.name, schema: tool.function?.parameters }));
  const calls = toolCalls(tools, body);
  const tool_calls = calls.map(({ id, name, input }) => ({ id, type: "function", function: { name, arguments: JSON.stringify(input) } }));
  const reply = calls.length > 0 ? { content: null, tool_calls } : { content: content(body.response_format?.json_schema?.schema, text) };
  return {
    id: "chatcmpl-mock",
    object: "chat.completion",
    created: 0,
    model: body.model ?? "mock",
    choices: [{ index: 0, message: { role: "assistant", refusal: null, ...reply }, logprobs: null, finish_reason: calls.length > 0 ? "tool_calls" : "stop" }],
    usage: { prompt_tokens: 1, completion_tokens: 1, total_tokens: 2 },
  };
}

/** @type {Format} */
function responses(body, text) {
  const tools = body.tool_choice === "none" ? [] : list(body.tools).map(({ name, parameters }) => ({ name, schema: parameters }));
  const calls = toolCalls(tools, body);
  const reply = content(body.text?.format?.schema, text);
  const message = { type: "message", id: "msg_mock", role: "assistant", content: [{ type: "output_text", text: reply, annotations: [] }] };
  const items = calls.map(({ id, name, input }) => ({ type: "function_call", id, call_id: id, name, arguments: JSON.stringify(input) }));
  return {
    id: "resp_mock",
    object: "response",
    created_at: 0,
    status: "completed",
    model: body.model ?? "mock",
    error: null,
    incomplete_details: null,
    output: (calls.length > 0 ? items : [message]).map((item) => ({ ...item, status: "completed" })),
    output_text: calls.length > 0 ? "" : reply,
    usage: { input_tokens: 1, output_tokens: 1, total_tokens: 2 },
  };
}

/** @type {Format} */
function embeddings(body) {
  const numbers = vector(body.dimensions);
  // OpenAI's SDK asks for base64 unless its caller chose a format.
  const embedding = body.encoding_format === "base64" ? Buffer.from(new Float32Array(numbers).buffer).toString("base64") : numbers;
  const inputs = Array.isArray(body.input) && typeof body.input[0] !== "number" ? body.input : [body.input];
  const data = inputs.map((_, index) => ({ object: "embedding", index, embedding }));
  return { object: "list", model: body.model ?? "mock", data, usage: { prompt_tokens: 1, total_tokens: 1 } };
}

/** @type {Format} */
function anthropic(body, text) {
  const offered = body.tool_choice?.type === "none" ? [] : list(body.tools).filter((tool) => tool.input_schema);
  const calls = toolCalls(offered.map(({ name, input_schema }) => ({ name, schema: input_schema })), body);
  const { schema } = body.output_config?.format ?? body.output_format ?? {};
  return {
    id: "msg_mock",
    type: "message",
    role: "assistant",
    model: body.model ?? "mock",
    content: calls.length > 0 ? calls.map((call) => ({ type: "tool_use", ...call })) : [{ type: "text", text: content(schema, text) }],
    stop_reason: calls.length > 0 ? "tool_use" : "end_turn",
    stop_sequence: null,
    usage: { input_tokens: 1, output_tokens: 1 },
  };
}

/** @type {Format} */
function gemini(body, text) {
  const declared = list([body.tools].flat()).flatMap((tool) => list(tool.functionDeclarations ?? tool.function_declarations));
  const tools = declared.map(({ name, parameters, parametersJsonSchema }) => ({ name, schema: parameters ?? parametersJsonSchema }));
  const calls = toolCalls(tools, body);
  const schema = body.generationConfig?.responseSchema ?? body.generationConfig?.responseJsonSchema;
  const parts = calls.length > 0 ? calls.map(({ name, input }) => ({ functionCall: { name, args: input } })) : [{ text: content(schema, text) }];
  return {
    candidates: [{ index: 0, content: { role: "model", parts }, finishReason: "STOP" }],
    usageMetadata: { promptTokenCount: 1, candidatesTokenCount: 1, totalTokenCount: 2 },
  };
}

/** @type {[RegExp, Format][]} */
const endpoints = [
  [/\/chat\/completions$/, chat],
  [/\/v1\/responses$/, responses],
  [/\/embeddings$/, embeddings],
  [/anthropic.*\/v1\/messages$/, anthropic],
  [/:generateContent$/, gemini],
  [/:embedContent$/, (body) => ({ embedding: { values: vector(body.outputDimensionality) } })],
  [/:batchEmbedContents$/, (body) => ({ embeddings: list(body.requests).map((one) => ({ values: vector(one.outputDimensionality) })) })],
];

/**
 * Returns a model's response to a request, or undefined if the URL is no model's. The reply is
 * text, unless the request has a schema for it, or offers tools that have not been called yet.
 * @param {string | URL} url
 * @param {unknown} body an object, or its JSON
 * @param {unknown} text is only placed in the response, and never read
 * @returns {Json | undefined}
 */
export function modelReply(url, body, text) {
  const format = endpoints.find(([pattern]) => pattern.test(String(url).split("?")[0]))?.[1];
  if (!format) return undefined;
  try {
    if (typeof body === "string") body = JSON.parse(body);
  } catch {
    body = {}; // the real API would refuse it, but a mock answers every call
  }
  return format(Object(body), text);
}
