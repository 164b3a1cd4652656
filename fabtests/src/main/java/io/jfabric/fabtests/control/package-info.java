/** The TCP connection over which the two sides of a test exchange addresses and keep in step. It is never timed. */
package io.jfabric.fabtests.control;
