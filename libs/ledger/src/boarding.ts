/** Keeps an append far below EventStoreDB's limit. */
const BATCH_SIZE = 500;

interface Batch<Passenger, Result> {
  passengers: Passenger[];
  done: Promise<Result>;
}

/** Lets those who arrive while a stream is being written share its next append. */
export class Boarding<Passenger, Result> {
  private readonly open = new Map<string, Batch<Passenger, Result>>();

  /** `write` calls `close` when its turn at the stream has come, and gets all who have boarded by then. */
  constructor(private readonly write: (key: string, close: () => Passenger[]) => Promise<Result>) {}

  board(key: string, passenger: Passenger): Promise<Result> {
    const waiting = this.open.get(key);
    if (waiting && waiting.passengers.length < BATCH_SIZE) {
      waiting.passengers.push(passenger);
      return waiting.done;
    }
    const passengers = [passenger];
    let isOpen = true;
    const close = () => {
      isOpen = false;
      if (this.open.get(key)?.passengers === passengers) this.open.delete(key);
      return passengers;
    };
    const done = this.write(key, close).finally(close);
    if (isOpen) this.open.set(key, { passengers, done });
    return done;
  }
}
