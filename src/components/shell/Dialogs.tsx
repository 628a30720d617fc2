import type { ReactNode } from 'react';
import { Boundary } from '../ui/Boundary.tsx';
import { usePanels } from './panels.ts';
import { preloadable } from './preloadable.tsx';

const DIALOGS = {
  help: preloadable(() => import('./HelpSheet.tsx')),
  palette: preloadable(() => import('./Palette.tsx')),
  share: preloadable(() => import('../share/ShareDialog.tsx')),
};

export function Dialogs(): ReactNode {
  const dialog = usePanels((panels) => panels.dialog);
  if (!dialog) return null;
  const { Component } = DIALOGS[dialog];
  return (
    <Boundary key={dialog} what="The dialog">
      <Component />
    </Boundary>
  );
}
