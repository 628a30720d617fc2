import { Component, type ReactNode } from 'react';
import { messageOf } from '../../model/errors.ts';
import { Button } from './Button.tsx';
import styles from './content.module.css';

interface BoundaryProps {
  /** "The timeline". */
  what: string;
  /** A failure is forgotten when this changes. */
  resetKey?: unknown;
  onFailure?: () => void;
  children: ReactNode;
}

/** Keeps a failure inside one part of the page. Give it a new `key` to start afresh. */
export class Boundary extends Component<BoundaryProps, { failure: string | null }> {
  override state: { failure: string | null } = { failure: null };

  static getDerivedStateFromError(error: unknown): { failure: string } {
    return { failure: messageOf(error) };
  }

  override componentDidUpdate(earlier: BoundaryProps): void {
    // oxlint-disable-next-line react/no-did-update-set-state -- a boundary can be reset in no other way
    if (this.state.failure !== null && earlier.resetKey !== this.props.resetKey) this.setState({ failure: null });
  }

  override componentDidCatch(): void {
    this.props.onFailure?.();
  }

  override render(): ReactNode {
    if (this.state.failure === null) return this.props.children;
    return (
      <div className={styles.failure} role="alert">
        <strong>{this.props.what} could not be shown</strong>
        <p>{this.state.failure}</p>
        <Button onClick={() => this.setState({ failure: null })}>Try again</Button>
      </div>
    );
  }
}
