import { memoize } from '../model/memo.ts';
import type { Trace } from '../model/trace.ts';

/** What an event is for, where that is not computing. Only its name tells. */
export const Role = {
  Compute: 0,
  /** The step blocked until the input pipeline had an element. */
  Input: 1,
  /** Communication between replicas. */
  Collective: 2,
  /** A compiled program starting or awaiting a copy. */
  Copy: 3,
  /** Work done once: compiling, tuning, starting a device. */
  Setup: 4,
  /** The executor's own nodes. */
  Bookkeeping: 5,
} as const;

const PATTERNS: readonly (readonly [number, RegExp])[] = [
  [Role.Input, /^(?:IteratorGetNext|QueueDequeue|InfeedDequeue|infeed|enumerate\(DataLoader\))/],
  [
    Role.Collective,
    /^(?:nccl|Nccl|Horovod|CrossReplicaSum|AllToAll|Collective(?:Reduce|Gather|Bcast|AllToAll|Permute)|all-(?:reduce|gather|to-all)|reduce-scatter|collective-(?:permute|broadcast))/,
  ],
  [Role.Copy, /^(?:copy-(?:start|done)|(?:send|recv)-done|outfeed)/],
  [
    Role.Setup,
    /^(?:XlaCompiler::|HloPassPipeline|backend_compile|TpuCompile|(?:void )?redzone_checker|cudnnFind|cuModuleLoad|cuDevicePrimaryCtxRetain|InstantiateMultiDevice|Torch-Compiled Region Compile)/,
  ],
  [Role.Bookkeeping, /^(?:NoOp|_Arg|_Retval|(?:Ref)?(?:Enter|Exit|Merge|Switch|NextIteration)|LoopCond)$/],
];
const ANY_PATTERN = new RegExp(PATTERNS.map(([, pattern]) => pattern.source).join('|'));
const UNKNOWN = 255;

/** A `Role` by label, from its op type or else its name. */
export const labelRoles = memoize(({ labels, strings }: Trace): Uint8Array => {
  const decoder = new TextDecoder();
  const roles = new Uint8Array(strings.size).fill(UNKNOWN);
  const roleOf = (id: number): number => {
    if (roles[id] !== UNKNOWN) return roles[id];
    // Not through `strings.get`, which would keep a million names decoded.
    const text = decoder.decode(strings.bytesOf(id));
    return (roles[id] =
      (ANY_PATTERN.test(text) && PATTERNS.find(([, pattern]) => pattern.test(text))?.[0]) || Role.Compute);
  };
  return new Uint8Array(labels.count).map((_, label) => {
    const isKernel = labels.name[label] !== labels.node[label];
    return roleOf(labels.op[label]) || (isKernel ? roleOf(labels.name[label]) : Role.Compute);
  });
});
