/**
 * What a running program shows through JMX, in the domain {@code io.jfabric} of the platform's MBean server. A bean is
 * registered within a second of when both its object and that server exist. {@code fabtests status} reads these beans.
 *
 * <p>A bean takes none of its object's locks, so it answers while the program is stuck, and disturbs none that runs. In
 * a running program, two figures may be from slightly different moments. No bean shows a secret or a payload.
 */
package io.jfabric.management;
