import { configJsonSchema, loadConfig } from '@deedgate/config';
import { SERVICES } from '@deedgate/contracts';
import { print } from '../terminal';

export function check(file: string, { secrets }: { secrets: boolean }): void {
  const { rulebook, agents, people } = loadConfig(file, { env: process.env, services: secrets ? SERVICES : [] });
  const { grants, denials, reviews, limits } = rulebook.policy;
  const rules = grants.length + denials.length + reviews.length + limits.length;
  print(
    `${file} is valid. Agents: ${agents.size}, people: ${people.size}, tools: ${Object.keys(rulebook.tools).length}, rules: ${rules}.`,
  );
}

export const schema = () => print(JSON.stringify(configJsonSchema(), null, 2));
