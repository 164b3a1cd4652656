/**
 * The Java agent. {@link io.jfabric.agent.Agent} is its only class that the program can see. It loads the rest, with its own
 * copy of jfabric, in a class loader of its own, and only that loader's classes get access to the JDK's internals.
 */
@NullMarked
package io.jfabric.agent;

import org.jspecify.annotations.NullMarked;
