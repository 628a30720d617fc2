import { create, toBinary } from '@bufbuild/protobuf';
import { fromText } from '@bufbuild/protobuf/txtpb';
import { frameRecord } from '../src/formats/containers/tfrecord.ts';
import { EventSchema } from '../src/proto/gen/event_pb.ts';
import { GraphDefSchema } from '../src/proto/gen/graph_pb.ts';
import { RunMetadataSchema } from '../src/proto/gen/run_metadata_pb.ts';

export const SECRET = 'hunter2-the-secret';
export const HOSTILE_NAME = '<img src=x onerror=alert(1)></script></template><script>alert(2)</script>';

const binary = (schema, text) => toBinary(schema, fromText(schema, text));

/** A synthetic events file with a secret in nine places that no view needs, and markup in a node's name. */
export function eventsWithSecrets() {
  const constant = `op: "Const" attr { key: "value" value { tensor { dtype: DT_STRING string_val: "${SECRET}" tensor_content: "${SECRET}" } } }`;
  const graph = `
    node { name: "weights" ${constant} }
    node {
      name: "${HOSTILE_NAME}" op: "Conv2D" input: "weights"
      attr { key: "padding" value { s: "SAME" } }
      attr { key: "engine" value { s: "${SECRET}" } }
    }
    library { function { signature { name: "f" } node_def { name: "inner" ${constant} } } }`;
  const unknownField = Buffer.from([0xfa, 0x07, SECRET.length, ...Buffer.from(SECRET)]);
  const run = `
    step_stats { dev_stats {
      device: "/job:localhost/replica:0/task:0/device:CPU:0"
      node_stats { node_name: "weights" all_start_micros: 100 all_end_rel_micros: 5 timeline_label: "weights = Const()" }
      node_stats { node_name: "${HOSTILE_NAME}" all_start_micros: 110 all_end_rel_micros: 50 }
    } }
    partition_graphs { node { name: "weights" ${constant} } }`;
  const event = (what) => toBinary(EventSchema, create(EventSchema, { wallTime: 1, what }));
  return Buffer.concat(
    [
      event({ case: 'fileVersion', value: 'brain.Event:2' }),
      event({ case: 'graphDef', value: Buffer.concat([binary(GraphDefSchema, graph), unknownField]) }),
      binary(
        EventSchema,
        `wall_time: 1 summary { value { tag: "notes" metadata { plugin_data { plugin_name: "text" } } tensor { string_val: "${SECRET}" } } }`,
      ),
      event({ case: 'taggedRunMetadata', value: { tag: 'step', runMetadata: binary(RunMetadataSchema, run) } }),
    ].map(frameRecord),
  );
}
