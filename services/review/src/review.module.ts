import { Module } from '@nestjs/common';
import { ControlController } from './control.controller';
import { Queue } from './queue';
import { Reviews } from './reviews';
import { ReviewsController } from './reviews.controller';
import { Switchboard } from './switchboard';

@Module({ controllers: [ReviewsController, ControlController], providers: [Reviews, Queue, Switchboard] })
export class ReviewModule {}
