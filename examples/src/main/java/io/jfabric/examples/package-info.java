/** Short programs that check their own results. Each runs alone, or as any number of ranks under a launcher. */
@org.jspecify.annotations.NullMarked
package io.jfabric.examples;
