#!/usr/bin/env node
require('../dist/agentps.cjs');
