// Checks exchanges against an OpenAPI document, and prints the operations that never succeeded.
// Usage: node check_replies.mjs NODE_MODULES OPENAPI_FILE < EXCHANGES

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";

const [modules, file] = process.argv.slice(2);
const Ajv = createRequire(`${modules}/`)("ajv/dist/2020");
const api = JSON.parse(readFileSync(file, "utf8"));
const ajv = new Ajv({ keywords: Object.keys(api), logger: false }).addSchema(api, "api");

const operations = Object.entries(api.paths).flatMap(([path, methods]) =>
  Object.entries(methods).map(([method, operation]) => ({
    pattern: new RegExp(`^${method.toUpperCase()} ${path.replace("{run}", "[^/?]+")}(\\?|$)`),
    ...operation,
  })),
);
const unseen = new Set(operations.map((operation) => operation.operationId));

/**
 * @param {{$ref: string}} schema
 * @param {string} text
 * @param {string} request
 */
function checkDocument(schema, text, request) {
  assert.ok(
    ajv.validate(`api${schema.$ref}`, JSON.parse(text)),
    `${request}: ${JSON.stringify(ajv.errors)} in ${text}`,
  );
}

for (const { request, status, head, body } of JSON.parse(readFileSync(0, "utf8"))) {
  const operation = operations.find(({ pattern }) => pattern.test(request));
  assert.ok(operation ? operation.responses[status] : status >= 400, `${request}: ${status} is not described`);

  const type = /content-type: ([^\r;]+)/i.exec(head)?.[1] ?? "";
  const content = (status >= 400 ? api.components.responses.Error : operation.responses[status]).content?.[type];
  assert.ok(status === 204 ? body === "" : content, `${request}: ${type} is not described`);

  if (type === "application/json") {
    checkDocument(content.schema, body, request);
  }
  for (const [, name, data] of body.matchAll(/^event: (\w+)\n(?:id: \d+\n)?data: ([^\n]*)\n/gm)) {
    checkDocument(content["x-events"][name], data, request);
  }
  if (status < 400) {
    unseen.delete(operation.operationId);
  }
}

console.log(JSON.stringify([...unseen]));
