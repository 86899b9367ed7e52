// `npm run screenshot` remakes docs/images/console.png from the built console and the real gate.
import { join } from 'node:path';
import { ROOT } from '../support/process';
import { fillShop } from './shop';
import { sees, useConsole } from './visit';

const { gate, visit } = useConsole();

it('pictures a request that waits for review', async () => {
  const { address } = await fillShop(gate);
  const page = await visit(address, { viewport: { width: 1440, height: 1080 } });
  for (const text of ['high confidence', 'Change where an order is shipped', 'Timeline', 'Refund 89.95 USD'])
    await sees(page, text);
  await page.evaluate('document.activeElement.blur(); document.fonts.ready');
  await page.screenshot({ path: join(ROOT, 'docs/images/console.png') });
});
