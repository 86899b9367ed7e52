import { useApps } from './app';
import { busContract } from './bus-contract';

describe('the in-process bus', () => {
  const start = useApps();
  busContract(start);

  it('leads from now, since earlier messages died with their process', async () => {
    const { bus } = await start();
    const lease = await new Promise((resolve) => bus.lead(async (granted) => resolve(granted)));
    expect(lease.from).toBe('now');
  });
});
