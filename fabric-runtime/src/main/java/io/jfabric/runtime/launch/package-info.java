/**
 * How the ranks of a job first learn of each other. {@link io.jfabric.runtime.launch.Launchers} finds what has started
 * the process, and gives the {@link io.jfabric.runtime.launch.Rendezvous} that goes with it.
 */
package io.jfabric.runtime.launch;
