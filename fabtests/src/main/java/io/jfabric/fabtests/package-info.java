/**
 * The command line: its commands and their options. The tests themselves are in {@code measure}, and the two sides of
 * one find each other through {@code control}.
 */
package io.jfabric.fabtests;
