/** Receiving. {@code Messages} gives each message to the matcher, and one of several packets gets a {@code MediumOrLongReceive}. */
package io.jfabric.net.protocol.receive;
