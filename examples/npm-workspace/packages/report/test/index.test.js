import assert from "node:assert/strict";
import test from "node:test";

import { topWords } from "../dist/index.js";

test("the most frequent word comes first", () => {
  assert.deepEqual(topWords("cold warm warm", 1), ["2 warm"]);
});
