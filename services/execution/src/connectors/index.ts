import type { ConnectorConfig } from '@deedgate/config';
import type { Logger } from 'pino';
import type { Connector } from './connector';
import { guarded } from './guard';
import type { Provider } from './provider';

export type { Call, Connector, Outcome, Reply } from './connector';

// A provider's library is loaded only where it is configured.
async function openProvider(config: ConnectorConfig, _log: Logger): Promise<Provider> {
  switch (config.type) {
    case 'webhook':
      return (await import('./webhook')).openWebhook(config);
  }
}

/** Succeeds whether or not the provider can be reached now. */
export async function openConnector(config: ConnectorConfig, log: Logger): Promise<Connector> {
  return guarded(await openProvider(config, log));
}
