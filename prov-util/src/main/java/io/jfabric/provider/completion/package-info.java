/**
 * Where operations end: queues and counters, the locks that queues lend to their endpoints, and how a thread waits on
 * either, or makes progress for them.
 */
package io.jfabric.provider.completion;
