import { fromText } from '@bufbuild/protobuf/txtpb';
import { expect, test } from 'vitest';
import { AttrValueSchema, OpDef_ArgDefSchema, OpDef_AttrDefSchema } from '../../proto/gen/op_def_pb.ts';
import { formatAttrValue } from './attr-values.ts';
import { argText, attrText } from './signature.ts';

test.each([
  ['type: DT_FLOAT', 'x: float'],
  ['type_attr: "T" number_attr: "N"', 'x: N * T'],
  ['type_list_attr: "Tlist"', 'x: Tlist'],
  ['type_attr: "T" is_ref: true', 'x: Ref(T)'],
])('the argument { %s } reads %s', (fields, text) => {
  expect(argText(fromText(OpDef_ArgDefSchema, `name: "x" ${fields}`))).toBe(text);
});

test.each([
  [
    'type: "type" default_value { type: DT_FLOAT } allowed_values { list { type: [DT_FLOAT, DT_HALF] } }',
    'a: {float, half} = float',
  ],
  ['type: "int" has_minimum: true', 'a: int >= 0'],
  ['type: "int" minimum: 1', 'a: int'],
  ['type: "bool" default_value { b: false }', 'a: bool = false'],
  ['type: "list(type)" default_value { list {} } allowed_values { list { type: DT_BOOL } }', 'a: list({bool}) = []'],
])('the attribute { %s } reads %s', (fields, text) => {
  expect(attrText(fromText(OpDef_AttrDefSchema, `name: "a" ${fields}`))).toBe(text);
});

test.each([
  ['f: 0.0001', '0.0001'],
  ['s: "a\\nb"', '"a\\nb"'],
  ['list { i: [1, -2] }', '[1, -2]'],
  ['shape { dim { size: -1 } dim { size: 3 } }', '[?, 3]'],
  ['tensor { dtype: DT_INT32 int_val: 7 }', 'int32[] of 7'],
  ['placeholder: "T"', '$T'],
  [`list { b: [${Array(66).fill(true).join()}] }`, `[${'true, '.repeat(64)}… 2 more]`],
])('the value { %s } reads as people write it', (fields, text) => {
  expect(formatAttrValue(fromText(AttrValueSchema, fields))).toBe(text);
});
