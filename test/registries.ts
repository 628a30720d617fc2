/** Synthetic op lists and a synthetic model, in text format. The newer runtime exported the model. */

const types = (...names) => `allowed_values { list { ${names.map((name) => `type: ${name}`).join(' ')} } }`;
const SOURCE = `op { name: "Source" output_arg { name: "out" type_attr: "T" } attr { name: "T" type: "type" } is_stateful: true }`;
const STACK = `op { name: "Stack" input_arg { name: "values" type_attr: "T" number_attr: "N" } input_arg { name: "axis" type: DT_INT32 }
  output_arg { name: "out" type_attr: "T" } attr { name: "N" type: "int" has_minimum: true minimum: 2 } attr { name: "T" type: "type" } }`;
const scale = (rest) => `op { name: "Scale" input_arg { name: "x" type_attr: "T" description: "What to enlarge." }
  output_arg { name: "y" type_attr: "T" } summary: "Makes a tensor <b>larger</b>." ${rest} }`;

export const OLD_OPS = `${SOURCE} ${STACK}
  ${scale(`attr { name: "T" type: "type" ${types('DT_FLOAT')} }`)}
  op { name: "Shrink" input_arg { name: "x" type: DT_FLOAT } output_arg { name: "y" type: DT_FLOAT }
    deprecation { version: 7 explanation: "Use Scale" } }`;

export const NEW_OPS = `${SOURCE} ${STACK}
  ${scale(`attr { name: "T" type: "type" ${types('DT_FLOAT', 'DT_HALF')} } attr { name: "exact" type: "bool" default_value { b: false } }`)}
  op { name: "StackV2" output_arg { name: "out" type: DT_FLOAT } }`;

export const attr = (key, value) => `attr { key: "${key}" value { ${value} } }`;

export const MODEL = `
  node { name: "x" op: "Source" ${attr('T', 'type: DT_FLOAT')} }
  node { name: "first" op: "Scale" input: "x" ${attr('T', 'type: DT_FLOAT')} ${attr('exact', 'b: false')} }
  node { name: "second" op: "Scale" input: "first" ${attr('T', 'type: DT_FLOAT')} ${attr('exact', 'b: false')} }
  node { name: "call" op: "body" }
  library { function {
    signature { name: "body" output_arg { name: "result" type: DT_FLOAT } }
    node_def { name: "inner" op: "StackV2" }
    ret { key: "result" value: "inner:out:0" }
  } }
  versions { producer: 30 }`;

export const META_GRAPH = `meta_info_def { stripped_op_list { ${NEW_OPS} } } graph_def { ${MODEL} }`;
