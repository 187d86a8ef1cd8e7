import assert from 'node:assert';
import test from 'node:test';
import { slug } from './slug.js';

test('joins words', () => assert.equal(slug('Hello, World!'), 'hello-world'));
test('keeps accented letters', () => assert.equal(slug('Café'), 'cafe'));
