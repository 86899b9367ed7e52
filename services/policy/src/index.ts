export { Assessor } from './assessor';
export { PolicyModule } from './policy.module';
export { Reservations } from './reservations';
