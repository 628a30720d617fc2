import { CircleCheck, FolderOpen, OctagonAlert, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import type { FaultyNode } from '../../analysis/registry/check/check.ts';
import {
  CHECK_LIMITS,
  conclusionOf,
  isProblem,
  outcomeOf,
  SEVERITY_MEANINGS,
} from '../../analysis/registry/check/outcome.ts';
import type { CheckReport } from '../../engine/queries/registry.ts';
import { searchMatcher } from '../../model/search.ts';
import { plural } from '../../model/units.ts';
import { useFocus } from '../../store/focus.ts';
import { showProfile, showView } from '../../store/navigation.ts';
import { attempt } from '../../store/notices.ts';
import { openProfiles } from '../../store/profiles.ts';
import { useSearchCursor } from '../../store/search-cursor.ts';
import { useSession, type OpenProfile } from '../../store/session.ts';
import { usePainted, useQuery, useTarget } from '../../store/use-query.ts';
import { browseOp, useRegistry } from '../../store/views/registry.ts';
import { Button } from '../ui/Button.tsx';
import { CaptureHelp } from '../ui/CaptureHelp.tsx';
import { Badge, Note, Spinner } from '../ui/content.tsx';
import { EmptyState } from '../ui/EmptyState.tsx';
import { NodeLink } from '../ui/NodeLink.tsx';
import { Term } from '../ui/overlays.tsx';
import { pickFiles } from '../ui/pick-files.ts';
import styles from './check.module.css';
import { NodeList } from './NodeList.tsx';
import { OpenListButton, runtimesOf, SourceSelect, type ModeProps } from './SourceSelect.tsx';

const LISTED_NODES = 200;
const LISTED_CAUSES = 300;
const TONES = { error: 'danger', warning: 'warning', note: 'plain' } as const;

export function CheckControls({ outline }: ModeProps): ReactNode {
  const runtime = useRegistry((state) => state.runtime);
  const choose = (key: string): void => useRegistry.setState({ runtime: key });
  if (!outline.checkable) return null;
  return (
    <>
      <SourceSelect label="Against" sources={runtimesOf(outline)} value={runtime} onChange={choose} />
      <OpenListButton onOpen={choose} />
    </>
  );
}

export function Check({ outline }: ModeProps): ReactNode {
  const runtime = useRegistry((state) => state.runtime);
  const { data } = useQuery('registryCheck', outline.checkable ? { runtime, nodeLimit: LISTED_NODES } : undefined);
  if (!outline.checkable) return <NoGraph />;
  return data ? <Report report={data} /> : <Spinner label="Checking" />;
}

function Report({ report }: { report: CheckReport }): ReactNode {
  usePainted(true);
  const matches = searchMatcher(useFocus((focus) => focus.search));
  const causes = report.causes.filter(
    ({ message, nodes }) => !matches || matches(message) || nodes.some(({ node }) => matches(node)),
  );
  useSearchCursor({ count: causes.length, position: null });
  const { headline, scope } = outcomeOf(report);
  const worst = report.causes.find(isProblem)?.severity;
  const Icon = worst === 'error' ? OctagonAlert : worst ? TriangleAlert : CircleCheck;
  return (
    <div className={styles.page}>
      <header className={styles.outcome} data-worst={worst}>
        <Icon size={18} aria-hidden />
        <h2>{headline}</h2>
        {worst && <p>{conclusionOf(report)}</p>}
        <p className="muted">
          Checked {scope} against {report.runtime.title}. {CHECK_LIMITS}
        </p>
      </header>
      {report.caveats.map((caveat) => (
        <Note key={caveat} tone="warning">
          {caveat}
        </Note>
      ))}
      {causes.slice(0, LISTED_CAUSES).map((cause) => (
        <CauseCard key={cause.message} cause={cause} runtime={report.runtime.key} />
      ))}
      {causes.length > LISTED_CAUSES && (
        <Note>Search to reach the other {plural(causes.length - LISTED_CAUSES, 'cause')}.</Note>
      )}
      {causes.length === 0 && report.causes.length > 0 && <Note>No problem matches the search.</Note>}
      {report.runtime.key === 'built-in' && (
        <>
          <p className="muted">
            To check against the runtime that is to load the model, run this there and open ops.pb:
          </p>
          <CaptureHelp kinds={['registry']} />
        </>
      )}
    </div>
  );
}

function CauseCard({ cause, runtime }: { cause: CheckReport['causes'][number]; runtime: string }): ReactNode {
  const { kind, severity, message, remedy, nodes, count } = cause;
  const { op } = nodes[0];
  return (
    <section className={styles.cause} aria-label={message}>
      <header>
        <Badge tone={TONES[severity]}>
          <Term definition={SEVERITY_MEANINGS[severity]}>{severity}</Term>
        </Badge>
        <h3>{message}</h3>
        <span className="muted">{plural(count, 'node')}</span>
      </header>
      <p>
        {remedy}{' '}
        {kind !== 'unknown-op' && message.includes(op) && (
          <Button variant="link" onClick={() => browseOp(op, runtime)}>
            See {op} in this runtime
          </Button>
        )}
      </p>
      <NodeList count={count}>
        {nodes.map((node, at) => (
          <NodeItem key={at} node={node} />
        ))}
      </NodeList>
    </section>
  );
}

function NodeItem({ node: { node, graph, partition, function: inFunction, detail } }: { node: FaultyNode }): ReactNode {
  return (
    <li>
      <NodeLink selection={{ node, graph, ...(partition > 0 && { partition }) }} />
      {inFunction !== null && <span className="muted">in {inFunction}</span>}
      {detail && <code className="muted">{detail}</code>}
    </li>
  );
}

/** The check belongs to the graph's profile, where its nodes can be selected. */
function NoGraph(): ReactNode {
  const { profileId } = useTarget();
  const others = useSession((session) => session.profiles).filter(({ id, has }) => has.graph && id !== profileId);
  const check = (profile: OpenProfile | undefined): void => {
    if (!profile) return;
    showProfile(profile);
    showView('registry');
    useRegistry.setState({ mode: 'check', runtime: `profile:${profileId}` });
  };
  const open = async (): Promise<void> => check((await openProfiles(await pickFiles(), { inBackground: true })).at(0));
  return (
    <EmptyState
      title="Will the model load?"
      actions={
        <>
          <Button variant="primary" icon={FolderOpen} onClick={() => attempt('Could not open it', open)}>
            Open a model…
          </Button>
          {others.map((profile) => (
            <Button key={profile.id} onClick={() => check(profile)}>
              Check {profile.id}
            </Button>
          ))}
        </>
      }
    >
      A check finds every op, attribute and type of a model that a runtime lacks. This file has no graph with
      attributes: open a saved_model.pb, a .meta file or a GraphDef.
    </EmptyState>
  );
}
