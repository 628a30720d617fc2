import { memoize } from '../../model/memo.ts';
import type { ApiDef, ApiDefs } from '../../proto/gen/api_def_pb.ts';
import type { OpDef, OpDef_ArgDef } from '../../proto/gen/op_def_pb.ts';
import { formatAttrValue } from './attr-values.ts';
import { allowedValuesOf, argTypeText, flagsOf, type OpFlag } from './signature.ts';

export interface ArgCard {
  name: string;
  type: string;
  description: string;
}

export interface AttrCard extends ArgCard {
  /** With its minimum: `int >= 1`. */
  type: string;
  allowed: string[] | null;
  default: string | null;
}

/** One definition of an op, as text. */
export interface OpCard {
  name: string;
  inputs: ArgCard[];
  outputs: ArgCard[];
  attrs: AttrCard[];
  flags: OpFlag[];
  deprecation: { version: number; explanation: string } | null;
  summary: string;
  description: string;
  /** Its names in client libraries, where they differ from the op's. */
  endpoints: string[];
}

const apiDefsByName = memoize((apiDefs: ApiDefs) => new Map(apiDefs.op.map((api) => [api.graphOpName, api])));

export function findApiDef(apiDefs: ApiDefs | null, name: string): ApiDef | undefined {
  return apiDefs ? apiDefsByName(apiDefs).get(name) : undefined;
}

export function opCard(op: OpDef, api?: ApiDef): OpCard {
  const argCard = (arg: OpDef_ArgDef, documented: ApiDef['inArg'] = []): ArgCard => ({
    name: arg.name,
    type: argTypeText(arg),
    description: joined(arg.description, documented.find(({ name }) => name === arg.name)?.description),
  });
  return {
    name: op.name,
    inputs: op.inputArg.map((arg) => argCard(arg, api?.inArg)),
    outputs: op.outputArg.map((arg) => argCard(arg, api?.outArg)),
    attrs: op.attr.map((attr) => ({
      name: attr.name,
      type: attr.hasMinimum ? `${attr.type} >= ${attr.minimum}` : attr.type,
      allowed: allowedValuesOf(attr),
      default: attr.defaultValue ? formatAttrValue(attr.defaultValue) : null,
      description: joined(attr.description, api?.attr.find(({ name }) => name === attr.name)?.description),
    })),
    flags: flagsOf(op),
    deprecation: op.deprecation ? { version: op.deprecation.version, explanation: op.deprecation.explanation } : null,
    summary: joined(op.summary, api?.summary),
    description: joined(
      api?.descriptionPrefix,
      op.description,
      api?.description,
      api?.descriptionSuffix,
      api?.deprecationMessage,
    ),
    endpoints: api?.endpoint.map(({ name }) => name).filter((name) => name !== op.name) ?? [],
  };
}

/** ApiDefs often repeat the registry's text. */
function joined(...texts: (string | undefined)[]): string {
  return [...new Set(texts.map((text) => text?.trim()).filter(Boolean))].join('\n\n');
}
