/**
 * The timed tests. A {@link io.jfabric.fabtests.measure.Sweep} warms up and times a
 * {@link io.jfabric.fabtests.measure.Workload} at each size of a {@link io.jfabric.fabtests.measure.Plan}, over the
 * endpoint of a {@link io.jfabric.fabtests.measure.Session}.
 */
package io.jfabric.fabtests.measure;
