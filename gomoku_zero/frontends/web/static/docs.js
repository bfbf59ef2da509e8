// The OpenAPI document as a page, where each route can be tried.

import { $, html } from "./dom.js";

const api = await (await fetch("/openapi.json")).json();

const resolve = (schema) =>
  schema.$ref ? { ...api.components.schemas[schema.$ref.split("/").at(-1)], ...schema } : schema;

function typeName(reference) {
  const schema = resolve(reference);
  if (schema.anyOf) return schema.anyOf.map(typeName).join(" or ");
  if (schema.enum) return schema.enum.join(" | ");
  if (schema.items) return `list of (${typeName(schema.items)})`;
  if (schema.properties) return `{${Object.keys(schema.properties).join(", ")}}`;
  return "maximum" in schema ? `${schema.type}, ${schema.minimum} to ${schema.maximum}` : schema.type;
}

function fieldRow([name, schema]) {
  const usual = schema.default ? `; default ${schema.default}` : "";
  const type = html("p", { class: "muted" }, typeName(schema) + usual);
  return row(name, schema.description ?? "", type);
}

const row = (name, ...text) =>
  html("div", { class: "row" }, html("code", {}, name), html("div", {}, ...text));

const table = (title, rows) => (rows.length ? [html("h3", {}, title), html("div", {}, ...rows)] : []);

function fieldsOf(content = {}) {
  const schema = resolve(Object.values(content)[0]?.schema ?? {});
  return Object.entries(resolve(schema.items ?? schema).properties ?? {}).map(fieldRow);
}

function trial(method, path, content = {}) {
  const [type, media] = Object.entries(content)[0] ?? [];
  const example = media && (resolve(media.schema).examples?.[0] ?? {});
  const text = typeof example === "string" ? example : JSON.stringify(example);
  const body = html("textarea", { rows: 2, "aria-label": "Body" }, text ?? "");
  const [command, answer] = [html("pre"), html("pre")];
  const button = html("button", { class: "primary" }, "Send");
  body.hidden = !media;
  body.oninput = () => {
    const data = ` -H 'Content-Type: ${type}' -d '${body.value.replaceAll("'", "'\\''")}'`;
    command.textContent = `curl ${location.origin}${path}${media ? data : ""}`;
  };
  body.oninput();
  button.onclick = async () => {
    const options = media && { headers: { "Content-Type": type }, body: body.value };
    const response = await fetch(path, { method, ...options });
    answer.textContent = `${response.status}\n${await response.text()}`;
  };
  return [html("h3", {}, "Try it"), body, command, button, answer];
}

function section(path, method, { description, parameters = [], requestBody, responses }) {
  return html("section", { class: "card" },
    html("h2", {}, html("span", {}, method), ` ${path}`),
    html("p", {}, description),
    ...table("Query", parameters.map(({ name, schema }) => fieldRow([name, schema]))),
    ...table("Body", fieldsOf(requestBody?.content)),
    ...table("Answer", fieldsOf(responses[200].content)),
    ...trial(method, path, requestBody?.content));
}

const operations = Object.entries(api.paths).flatMap(([path, methods]) =>
  Object.entries(methods).map(([method, operation]) => [path, method.toUpperCase(), operation]));
const errors = Object.entries(operations[0][2].responses).filter(([status]) => status >= 400);

$("main").append(
  html("p", {}, api.info.description),
  ...operations.map((operation) => section(...operation)),
  html("section", { class: "card" },
    ...table("Errors", errors.map(([status, { description }]) => row(status, description)))),
);
