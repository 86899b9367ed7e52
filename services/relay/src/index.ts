export { Relay } from './relay';
export { RelayModule } from './relay.module';
