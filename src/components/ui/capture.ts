/** The Python that records each kind of file. */
export const CAPTURE = {
  profiler: {
    title: 'TensorFlow 2',
    code: `tf.profiler.experimental.start("logs")
for i in range(8):
    with tf.profiler.experimental.Trace("train", step_num=i, _r=1):
        train_step(*next(iterator))
tf.profiler.experimental.stop()  # then drop the folder "logs" here`,
  },
  runMetadata: {
    title: 'Session',
    code: `v1 = tf.compat.v1
config = v1.ConfigProto(graph_options=v1.GraphOptions(build_cost_model=1))
options = v1.RunOptions(trace_level=v1.RunOptions.FULL_TRACE, output_partition_graphs=True)
metadata = v1.RunMetadata()
with v1.Session(config=config) as session:
    session.run(v1.global_variables_initializer())
    session.run(train_op, feeds, options=options, run_metadata=metadata)
open("step.pb", "wb").write(metadata.SerializeToString())`,
  },
  graph: {
    title: 'Graph',
    code: `with tf.summary.create_file_writer("logs").as_default():
    tf.summary.trace_on(graph=True)
    train_step(x, y)  # must be the tf.function's first call
    tf.summary.trace_export("train_step", step=0)`,
  },
  pipeline: {
    title: 'tf.data',
    code: `iterator = iter(dataset)
for _ in range(200):
    train_step(next(iterator))
model = tf.data.experimental.get_model_proto(iterator)
open("pipeline.pb", "wb").write(model.SerializeToString())`,
  },
  registry: {
    title: 'Op registry',
    code: `from tensorflow.python.client import pywrap_tf_session as c_api
# In TensorFlow 1: from tensorflow.python import pywrap_tensorflow as c_api
open("ops.pb", "wb").write(c_api.TF_GetBuffer(c_api.TF_GetAllOpList()))`,
  },
  jax: {
    title: 'JAX',
    code: `with jax.profiler.trace("logs"):  # then drop the folder "logs" here
    train_step(state, batch).block_until_ready()`,
  },
  pytorch: {
    title: 'PyTorch',
    code: `with torch.profiler.profile(profile_memory=True) as profiler:
    train_step(batch)
profiler.export_chrome_trace("trace.json")`,
  },
} as const;

export type CaptureKind = keyof typeof CAPTURE;
