function $name(number, value) {
  const mark = number + (value ? "true" : "false");
  const test = ${name}Test().replace(/\n/g, " ");
  $name.seen = $name.seen || new Set();
  if (!$name.seen.has(mark + test)) {
    $name.seen.add(mark + test);
    try {
      // A test may mock what is imported or required, but not this.
      const fs = process.getBuiltinModule ? process.getBuiltinModule("fs") : require("fs");
      fs.appendFileSync("$folder/" + mark, test + "\n");
    } catch (error) {
      // A browser has no files. The branch then counts as not taken.
    }
  }
  return value;
}

function ${name}Test() {
  const vitest = globalThis.__vitest_worker__;
  if (vitest) {
    const titles = [];
    const isInTest = vitest.current && vitest.current.type !== "suite";
    for (let task = isInTest && vitest.current; task && !task.filepath; task = task.suite) {
      titles.unshift(task.name);
    }
    return vitest.filepath + "::" + titles.filter(Boolean).join(" ");
  }
  const jest = globalThis[Symbol.for("$$$$jest-matchers-object")];
  if (jest && jest.state.testPath) {
    return jest.state.testPath + "::" + (jest.state.currentTestName || "");
  }
  return globalThis.boyscoutTest || "";
}
