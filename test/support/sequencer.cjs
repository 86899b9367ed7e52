const { default: Sequencer } = require('@jest/test-sequencer');

/** These take minutes, much of it waiting. Jest guesses by a file's size, so it would leave them to run alone at the end. */
const LONGEST = /distributed.(eventstore-client|shared-sqlite)|connector-faults/;

module.exports = class extends Sequencer {
  async sort(tests) {
    const isLong = ({ path }) => Number(LONGEST.test(path));
    return (await super.sort(tests)).sort((a, b) => isLong(b) - isLong(a));
  }
};
