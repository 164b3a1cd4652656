/** Memory that the protocol keeps: the registrations of users' buffers and of shared regions, and packets that wait. */
package io.jfabric.net.protocol.memory;
