/** What an endpoint knows of each peer. The {@code ChannelTable} has a {@code Channel} for each, which holds its credit, the order of its messages, its {@code TransmitQueue} and its {@code Flow}s. Channels take turns at the {@code Transmitter}. Nothing here knows any one protocol. */
package io.jfabric.net.protocol.peer;
