/**
 * TCP in a card's place: the provider {@code tcp}, and the efa provider's fabric {@code efa-soft}. A GID is an IP address,
 * and a queue pair's number is a port. The device is that of {@code socket}, on the {@code LinuxNetwork}.
 */
package io.jfabric.net.tcp;
