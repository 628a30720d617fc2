import { create, fromBinary } from '@bufbuild/protobuf';
import { readFileSync } from 'node:fs';
import { ModelProtoSchema, NodeClass } from '../src/proto/gen/model_pb.ts';

export const readModel = (path) => fromBinary(ModelProtoSchema, readFileSync(path));

/** A synthetic node that has made `elements` in `timeNs`. A parameter is a value, or the fields of its message. */
export function node(name, nodeClass, elements, timeNs, { parameters = {}, ...fields } = {}, ...inputs) {
  return { name, nodeClass, elements, timeNs, parameters, fields, inputs };
}

export const source = (elements, timeNs, fields = {}) =>
  node('TensorSlice', NodeClass.KNOWN_RATIO, elements, timeNs, fields);

/** Numbers the nodes from 1, each before its inputs. */
export function buildModel(root, fields = {}) {
  const nodes = {};
  let lastId = 0;
  const add = (spec) => {
    const id = ++lastId;
    nodes[id] = {
      id: BigInt(id),
      name: spec.name,
      nodeClass: spec.nodeClass,
      autotune: true,
      numElements: BigInt(spec.elements),
      processingTime: BigInt(spec.timeNs),
      parameters: Object.entries(spec.parameters).map(([name, value]) =>
        typeof value === 'number' ? { name, value, stateValue: value, max: 16 } : { name, ...value },
      ),
      inputs: spec.inputs.map(add),
      ...spec.fields,
    };
    return BigInt(id);
  };
  return create(ModelProtoSchema, { output: add(root), nodes, ...fields });
}

export const gapsOf = (gapUs, count = 100) => ({ gapTimes: Array(count).fill(BigInt(gapUs)) });
