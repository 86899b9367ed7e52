import { actionIdOf, type Service, SERVICES } from '@deedgate/contracts';
import type { Runtime } from '@deedgate/runtime';
import { ROOT_CONTEXT, SpanStatusCode, trace, TraceFlags } from '@opentelemetry/api';
import { OTLPTraceExporter } from '@opentelemetry/exporter-trace-otlp-http';
import { resourceFromAttributes } from '@opentelemetry/resources';
import { BasicTracerProvider, BatchSpanProcessor } from '@opentelemetry/sdk-trace-base';

const spanIdOf = (eventId: string) => eventId.replaceAll('-', '').slice(-16);

/**
 * One trace for each action, with a span for each append, from the event before it until it is durable. The trace's id
 * is the action's and a span's parent is the event that caused it, so the log itself carries the context between
 * processes, across restarts and through a wait of hours. Returns the way to flush and stop.
 */
export function startTracing(
  { ledger, env }: Runtime,
  services: readonly Service[],
  endpoint: string,
): () => Promise<void> {
  const next = { traceId: '', spanId: '' };
  const name = services.length === SERVICES.length ? 'deedgate' : `deedgate-${services.join('-')}`;
  const provider = new BasicTracerProvider({
    resource: resourceFromAttributes({ 'service.name': env['OTEL_SERVICE_NAME'] ?? name }),
    idGenerator: { generateTraceId: () => next.traceId, generateSpanId: () => next.spanId },
    spanProcessors: [new BatchSpanProcessor(new OTLPTraceExporter({ url: endpoint }))],
  });
  const tracer = provider.getTracer('deedgate');

  ledger.listeners.add(({ events, previousAt }) => {
    const [first] = events;
    const last = events.at(-1);
    if (!first || !last?.progress) return;
    const action = actionIdOf(last.stream);
    const traceId = action.slice(-32);
    Object.assign(next, { traceId, spanId: spanIdOf(last.id) });
    const cause = last.causation_id && { traceId, spanId: spanIdOf(last.causation_id), traceFlags: TraceFlags.SAMPLED };
    const { status } = last.progress;
    const attributes = {
      'deedgate.action_id': action,
      'deedgate.status': status,
      'deedgate.actor': last.actor.split(':')[0],
    };
    const startTime = new Date(previousAt ?? first.occurred_at);
    const span = tracer.startSpan(
      first.type,
      { startTime, attributes },
      cause ? trace.setSpanContext(ROOT_CONTEXT, cause) : ROOT_CONTEXT,
    );
    if (status === 'failed' || status === 'unknown') span.setStatus({ code: SpanStatusCode.ERROR });
    span.end(new Date(ledger.now()));
  });
  return () => provider.shutdown();
}
