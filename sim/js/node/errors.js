// What the host needs to know about thrown values.

const frame = /^\tat (?:(.*) \()?(.*):(\d+):(\d+)\(\d+\)\)?$/;

// frames returns the part of an Error's stack that is in the program.
function frames(error) {
  if (!(error instanceof Error)) return [];
  return String(error.stack)
    .split("\n")
    .map((text) => frame.exec(text.replace(host.entry, "\0")))
    .filter((match) => match && !/^(reentry:|<)/.test(match[2]))
    .map(([, name, file, line, column]) => ({
      name,
      line: file === "\0" ? Number(line) : 0,
      place: `${file.replace("\0", host.file)}:${line}:${column}`,
    }));
}

host.errorLine = (error) => frames(error).find(({ line }) => line)?.line ?? 0;

host.importedPlace = (error) => {
  const [first] = frames(error);
  return first?.line === 0 ? ` (at ${first.place})` : "";
};

host.stackLines = (error) =>
  frames(error)
    .slice(0, 10)
    .map(({ name, place }) => (name ? `    at ${name} (${place})` : `    at ${place}`));

host.describe = (thrown) => (thrown instanceof Error ? Error.prototype.toString.call(thrown) : host.inspect(thrown));

host.message = (thrown) => {
  if (typeof thrown === "string") return thrown;
  return thrown instanceof Error ? String(thrown.message || thrown.name) : host.inspect(thrown);
};

// refuse gives an object methods that end the program by name. They do not
// throw, because a catch would hide the cause and a step would save it.
host.refuse = (object, prefix, names) => {
  for (const name of names.split(" ")) {
    const value = function () {
      host.unsupported(`${prefix}${name} is not supported`);
    };
    Object.defineProperty(object, name, { value, writable: true, configurable: true });
  }
};

Error.captureStackTrace = () => {};
