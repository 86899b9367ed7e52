import kafkajs, { type ISocketFactory, type Kafka } from 'kafkajs';
import net from 'node:net';
import tls from 'node:tls';
import { quietTimers } from './quiet-timers';
import type { KafkaSettings } from './settings';

export const REQUEST_TIMEOUT_MS = 10_000;

/** Spelled out, since the defaults change with NODE_ENV. Few, since a fresh client recovers better than a worn one. */
export const RETRY = { retries: 3, initialRetryTime: 50, maxRetryTime: 500, multiplier: 2, factor: 0.2 };

export interface KafkaConnection {
  kafka: Kafka;
  /** Drops every socket, for good. `disconnect` alone waits for replies that a dead broker never sends. */
  sever: () => void;
}

/** A kafkajs client that idles without using the CPU. It logs nothing, and connects only when used. */
export function kafkaConnection({ connection }: Pick<KafkaSettings, 'connection'>, clientId: string): KafkaConnection {
  quietTimers();
  const sockets = new Set<net.Socket>();
  const severed = () => new Error('The connection is closed');
  let open = true;

  const socketFactory: ISocketFactory = ({ host, port, ssl, onConnect }) => {
    if (!open) throw severed();
    const socket = connection.ssl
      ? tls.connect({ host, port, servername: net.isIP(host) ? undefined : host, ...ssl }, onConnect)
      : net.connect({ host, port }, onConnect);
    sockets.add(socket);
    // With Nagle's algorithm, a request that follows another can wait 40 ms.
    return socket
      .setNoDelay(true)
      .setKeepAlive(true, 60_000)
      .once('close', () => sockets.delete(socket));
  };

  return {
    kafka: new kafkajs.Kafka({
      ...connection,
      clientId,
      socketFactory,
      connectionTimeout: 5000,
      requestTimeout: REQUEST_TIMEOUT_MS,
      retry: RETRY,
      logLevel: kafkajs.logLevel.NOTHING,
    }),
    sever() {
      open = false;
      for (const socket of sockets) socket.destroy(severed());
    },
  };
}
