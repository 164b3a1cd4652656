/**
 * Shows a program's endpoints, jobs and streams to the JDK's own tools. Each is a {@link io.jfabric.os.monitor.Subject}
 * of the {@link io.jfabric.os.monitor.Monitor}. Starting JMX or the flight recorder takes longer than all the rest of a
 * program's start, so the monitor never does: it joins them once a tool has. The runtime may lack either module.
 */
package io.jfabric.os.monitor;
