// As a preload, this tells probes which test of node:test is running. As a reporter, it writes each test's result.
if (process.env.NODE_TEST_CONTEXT && require("node:worker_threads").isMainThread) {
  const { beforeEach, afterEach } = require("node:test");
  const file = process.argv[1];
  globalThis.boyscoutTest = `${file}::`;
  beforeEach((test) => {
    globalThis.boyscoutTest = `${file}::${test.name}`;
  });
  afterEach(() => {
    globalThis.boyscoutTest = `${file}::`;
  });
}

module.exports = async function* report(events) {
  for await (const { type, data } of events) {
    if ((type !== "test:pass" && type !== "test:fail") || data.skip || data.todo) continue;
    const { error, duration_ms: milliseconds, type: kind } = data.details;
    if (error ? error.failureType === "subtestsFailed" : kind === "suite") continue;
    // A file that fails outside of any test is reported under its own path.
    const isFile = require("node:path").resolve(data.name) === data.file;
    const cause = error ? String(error.cause?.message ?? error.message) : "";
    const test = `${data.file}::${isFile ? "" : data.name}`;
    yield `${JSON.stringify({ test, passed: !error, seconds: milliseconds / 1000, cause })}\n`;
  }
};
