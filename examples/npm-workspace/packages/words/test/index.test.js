import assert from "node:assert/strict";
import test from "node:test";

import { countWords } from "../dist/index.js";

test("case and punctuation do not matter", () => {
  assert.equal(countWords("Run, run; RUN!").get("run"), 3);
});
