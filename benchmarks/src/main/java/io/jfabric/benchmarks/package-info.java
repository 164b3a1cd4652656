/** JMH benchmarks of jfabric's parts. {@code benchmarks/jmh} runs them. */
@org.jspecify.annotations.NullMarked
package io.jfabric.benchmarks;
