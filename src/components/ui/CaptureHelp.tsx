import { useState, type ReactNode } from 'react';
import { CAPTURE, type CaptureKind } from './capture.ts';
import styles from './content.module.css';
import { CodeBlock } from './content.tsx';
import { Segmented } from './controls.tsx';

export function CaptureHelp({ kinds }: { kinds: CaptureKind[] }): ReactNode {
  const [kind, setKind] = useState(kinds[0]);
  const options = kinds.map((value) => ({ value, label: CAPTURE[value].title }));
  return (
    <div className={styles.capture}>
      {kinds.length > 1 && (
        <Segmented label="How to capture" hideLabel value={kind} options={options} onChange={setKind} />
      )}
      <CodeBlock code={CAPTURE[kind].code} />
    </div>
  );
}
