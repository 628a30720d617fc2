import { expose } from 'comlink';
import { layoutPicture } from '../layout/graph/picture.ts';

expose(layoutPicture);
