/**
 * Endpoints for tests, in this process and in others.
 *
 * <p>A {@link io.jfabric.conformance.harness.Testbed} opens {@link io.jfabric.conformance.harness.Node}s and starts
 * {@link io.jfabric.conformance.harness.Child} processes. Whenever a test waits, it drives all of its nodes, so one
 * thread can play every part. A {@link io.jfabric.conformance.harness.Partner} is either of the two, and runs the
 * lambdas that the test gives it.
 */
package io.jfabric.conformance.harness;
