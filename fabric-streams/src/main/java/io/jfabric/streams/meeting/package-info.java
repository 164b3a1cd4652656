/**
 * How the two ends of a TCP connection find each other, with no byte on it. A
 * {@link io.jfabric.streams.meeting.Meeting} ends in the {@link io.jfabric.streams.meeting.RingMemory} of both directions.
 */
package io.jfabric.streams.meeting;
