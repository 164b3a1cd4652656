/**
 * The timed tests. A {@link io.jfabric.fabtests.measure.Pairing} keeps two sides in step, and times a {@code Workload} at
 * each size of a {@link io.jfabric.fabtests.measure.Plan}, over the endpoint of a {@code Session}.
 */
package io.jfabric.fabtests.measure;
