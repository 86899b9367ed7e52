export { Reviews } from './reviews';
export { ReviewModule } from './review.module';
export { Switchboard } from './switchboard';
