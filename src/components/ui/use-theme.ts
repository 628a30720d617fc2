import { DARK, LIGHT, type Theme } from '../../render/theme.ts';
import { useIsDark } from '../../store/theme.ts';

export function useTheme(): Theme {
  return useIsDark() ? DARK : LIGHT;
}
