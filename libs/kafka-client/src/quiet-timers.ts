import RequestQueue from 'kafkajs/src/network/requestQueue/index.js';

const queue = RequestQueue.prototype;
const { scheduleCheckPendingRequests } = queue;

/** Stops two timers of kafkajs 2.2.4, which each connection has, from keeping an idle process busy. */
export function quietTimers(): void {
  // It re-arms itself every millisecond, even with no request waiting. Queueing a request arms it anyway.
  queue.scheduleCheckPendingRequests = function () {
    if (this.pending.length > 0) scheduleCheckPendingRequests.call(this);
  };

  // It looks for overdue requests ten times a second, though timeouts last many seconds.
  queue.scheduleRequestTimeoutCheck = function () {
    if (!this.enforceRequestTimeout) return;
    this.destroy();
    this.requestTimeoutIntervalId = setInterval(() => {
      for (const request of this.inflight.values()) {
        if (Date.now() - request.sentAt > request.requestTimeout) request.timeoutRequest();
      }
      if (!this.isConnected()) this.destroy();
    }, 2000);
  };
}
