import { fromText } from '@bufbuild/protobuf/txtpb';
import { expect, test } from 'vitest';
import { expectations, hasShared, sharedPath } from '../../../test/files.ts';
import { runOf } from '../../../test/open.ts';
import { OpListSchema } from '../../proto/gen/op_def_pb.ts';
import { diffRegistries } from './diff.ts';

const listOf = (...ops) => fromText(OpListSchema, ops.map((fields) => `op { name: "A" ${fields} }`).join(' '));
const int = (rest = '') => `attr { name: "n" type: "int" ${rest} }`;
const type = (rest = '') => `attr { name: "T" type: "type" ${rest} }`;
const allowing = (list) => type(`allowed_values { list { type: [${list}] } }`);
const input = (rest) => `input_arg { name: "x" ${rest} }`;
const output = (rest) => `output_arg { name: "y" ${rest} }`;
const FLOAT = 'type: DT_FLOAT';
const emptyList = 'attr { name: "L" type: "list(type)" default_value { list {} } }';

// Each row: the old definition, the new, whether that breaks, and whether the way back does.
test.each([
  ['an attribute with a default', '', int('default_value { i: 0 }'), false, true],
  ['an attribute without one', '', int(), true, true],
  ['a retyped attribute', int(), 'attr { name: "n" type: "float" }', true, true],
  ['a new default', int(), int('default_value { i: 0 }'), false, true],
  ['another default', int('default_value { i: 0 }'), int('default_value { i: 1 }'), true, true],
  ['more allowed values', allowing('DT_FLOAT'), allowing('DT_HALF, DT_FLOAT'), false, true],
  ['reordered allowed values', allowing('DT_FLOAT, DT_HALF'), allowing('DT_HALF, DT_FLOAT'), false, false],
  ['a first restriction', type(), allowing('DT_FLOAT'), true, false],
  ['a first minimum', int(), int('has_minimum: true'), true, false],
  ['a higher minimum', int('has_minimum: true minimum: 1'), int('has_minimum: true minimum: 2'), true, false],
  ['a renamed input', input(FLOAT), `input_arg { name: "z" ${FLOAT} }`, false, false],
  ['a renamed output', output(FLOAT), `output_arg { name: "z" ${FLOAT} }`, true, true],
  ['a retyped input', input(FLOAT), input('type: DT_HALF'), true, true],
  ['a type made variable', input(FLOAT), input('type_attr: "T"') + type(`default_value { ${FLOAT} }`), false, true],
  [
    'the same with another default',
    input(FLOAT),
    input('type_attr: "T"') + type('default_value { type: DT_HALF }'),
    true,
    true,
  ],
  [
    'an input made a list of one',
    input(FLOAT),
    input(`${FLOAT} number_attr: "n"`) + int('default_value { i: 1 }'),
    false,
    true,
  ],
  ['a new, empty list of inputs', '', input('type_list_attr: "L"') + emptyList, false, true],
  [
    'an old attribute put to use',
    input(FLOAT) + type(`default_value { ${FLOAT} }`),
    input('type_attr: "T"') + type(`default_value { ${FLOAT} }`),
    true,
    true,
  ],
  ['an input made a reference', input(FLOAT), input(`${FLOAT} is_ref: true`), true, false],
  ['an output made a reference', output(FLOAT), output(`${FLOAT} is_ref: true`), false, true],
  ['flags and documentation', '', 'is_stateful: true summary: "New."', false, false],
])('%s', (_, before, after, breaks, breaksBack) => {
  expect(diffRegistries(listOf(before), listOf(after))).toMatchObject([{ status: 'changed', breaking: breaks }]);
  expect(diffRegistries(listOf(after), listOf(before))).toMatchObject([{ status: 'changed', breaking: breaksBack }]);
});

test('a removed op breaks, and an added one does not', () => {
  expect(diffRegistries(listOf(''), listOf())).toMatchObject([{ name: 'A', status: 'removed', breaking: true }]);
  expect(diffRegistries(listOf(), listOf(''))).toMatchObject([{ name: 'A', status: 'added', breaking: false }]);
});

test('compares the latest of several definitions, and NaN equals itself', () => {
  const latest = 'attr { name: "f" type: "float" default_value { f: nan } }';
  expect(diffRegistries(listOf(int(), latest), listOf(latest))).toEqual([]);
  expect(diffRegistries(listOf(latest), listOf(`${latest} is_stateful: true`))).toMatchObject([{ breaking: false }]);
});

test.skipIf(!hasShared)('TensorFlow 1.14 to 2.19', async () => {
  const [path, { diff: expected }] = expectations('corpus/op_list').find(([, { diff }]) => diff);
  const [before, after] = [
    await runOf(sharedPath(`corpus/op_list/${expected.baseline}`)),
    await runOf(sharedPath(path)),
  ];
  const diff = diffRegistries(before.opList, after.opList);
  const names = (status) => diff.filter((op) => op.status === status).map(({ name }) => name);
  expect(names('added')).toHaveLength(expected.added);
  expect(names('removed')).toEqual(expected.removed);
  expect(names('changed')).toHaveLength(expected.changed);
});
