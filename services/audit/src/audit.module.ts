import { Module } from '@nestjs/common';
import { Traces } from './answers/traces';
import { Eraser } from './erasure';
import { EvaluationController } from './evaluation/evaluation.controller';
import { LogController } from './log.controller';
import { LogTree } from './proof/log-tree';
import { Notary } from './proof/notary';
import { SigningKeys } from './proof/signing-keys';
import { Rebuilder } from './rebuilder';
import { RunsController } from './runs.controller';
import { TrailController } from './trail.controller';
import { Trail } from './trail/trail';
import { Upkeep } from './upkeep';

@Module({
  controllers: [TrailController, RunsController, LogController, EvaluationController],
  providers: [Trail, Traces, LogTree, SigningKeys, Notary, Rebuilder, Eraser, Upkeep],
})
export class AuditModule {}
