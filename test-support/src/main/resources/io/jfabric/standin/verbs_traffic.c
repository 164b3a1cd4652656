/* The stand-in's data path. A request runs within its post, unless its receiver is not ready. */
#include "verbs.h"

enum { NOT_READY = -1 };

static int stalled_count;
static unsigned loss_percent, seed = 1;

/* Loses so many of a hundred datagrams. */
void stand_in_lose(unsigned percent)
{
	LOCKED;
	loss_percent = percent;
}

static void complete(struct ibv_cq *queue, struct ibv_wc wc, unsigned long frees)
{
	struct cq *cq = (struct cq *)queue;
	REQUIRE(cq->tail - cq->head < (unsigned long)queue->cqe);
	cq->entries[cq->tail++ % queue->cqe] = (struct entry){wc, frees};
	if (cq->armed)
		eventfd_write(queue->channel->fd, 1);
	cq->armed = false;
}

/* Of a completion that has failed, only the id, the status and the queue pair mean anything. */
static void finish(struct qp *qp, enum ibv_wc_status status)
{
	struct ibv_send_wr *wr = &qp->requests[qp->run++ % qp->cap.max_send_wr].wr;
	if (status != IBV_WC_SUCCESS || (wr->send_flags & IBV_SEND_SIGNALED))
		complete(qp->qp.send_cq, (struct ibv_wc){.wr_id = wr->wr_id, .status = status, .qp_num = qp->qp.qp_num,
			.opcode = status ? IBV_WC_RECV : IBV_WC_SEND}, qp->run);
}

void enter_error(struct qp *qp)
{
	bool is_new = qp->qp.state != IBV_QPS_ERR;
	qp->qp.state = IBV_QPS_ERR;
	while (qp->run < qp->posted)
		finish(qp, IBV_WC_WR_FLUSH_ERR);
	if (is_new && qp->qp.srq)
		raise_event(qp->qp.context, IBV_EVENT_QP_LAST_WQE_REACHED, qp);
}

/* Returns the bytes that a key stands for, or NULL. */
static char *resolve(struct ibv_pd *pd, uint32_t key, uint64_t address, uint32_t length, int access)
{
	struct mr *mr = regions[key % MAX_OBJECTS];
	if (!mr || mr->mr.lkey != key || mr->mr.pd != pd || (mr->access & access) != access)
		return NULL;
	uint64_t offset = address - (uintptr_t)mr->mr.addr;
	return offset <= mr->mr.length && length <= mr->mr.length - offset ? mr->bytes + offset : NULL;
}

/* Tells whether a route leads from one queue pair's port to another's. RoCE v1 and link-local addresses pass no router, and there is one between any two ports. */
static bool leads(struct qp *from, const struct ibv_ah_attr *route, struct qp *to)
{
	struct port *source = port_of(from), *target = port_of(to);
	uint16_t ours = source->pkeys[from->attr.pkey_index], theirs = target->pkeys[to->attr.pkey_index];
	struct ibv_gid_entry own, gid;
	if (source->ethernet != target->ethernet || context_of(to->qp.context)->card->failed
		|| ((ours ^ theirs) & 0x7fff) || !((ours | theirs) & 0x8000))
		return false;
	if (!source->ethernet)
		return route->dlid == target->lid;
	gid_at(source, route->grh.sgid_index, &own);
	for (int index = 0; index < GIDS; index++)
		if (gid_at(target, index, &gid) && memcmp(&gid.gid, &route->grh.dgid, sizeof gid.gid) == 0)
			return source == target || (own.gid_type == IBV_GID_TYPE_ROCE_V2 && own.gid.raw[0] != 0xfe && own.gid.raw[0] == gid.gid.raw[0]);
	return false;
}

static struct qp *find(struct qp *from, const struct ibv_ah_attr *route, uint32_t number)
{
	struct qp *to = queue_pairs[number % MAX_OBJECTS];
	return to && to->qp.qp_num == number && to->qp.qp_type == from->qp.qp_type
		&& (to->qp.state == IBV_QPS_RTR || to->qp.state == IBV_QPS_RTS) && leads(from, route, to) ? to : NULL;
}

static struct receives *receives_of(struct qp *qp)
{
	return qp->qp.srq ? &((struct srq *)qp->qp.srq)->receives : &qp->receives;
}

static bool is_ready(struct qp *qp)
{
	return receives_of(qp)->head < receives_of(qp)->tail;
}

static void deliver(struct qp *to, const struct ibv_send_wr *wr, const char *bytes, uint32_t length, uint32_t skip)
{
	struct receives *queue = receives_of(to);
	struct receive *slot = &queue->slots[queue->head++ % queue->size];
	if (bytes) {
		char *target = resolve(to->qp.pd, slot->sge.lkey, slot->sge.addr, slot->sge.length, IBV_ACCESS_LOCAL_WRITE);
		REQUIRE(target && skip + length <= slot->sge.length);
		memcpy(target + skip, bytes, length);
	}
	complete(to->qp.recv_cq, (struct ibv_wc){.wr_id = slot->id, .opcode = bytes ? IBV_WC_RECV : IBV_WC_RECV_RDMA_WITH_IMM,
		.byte_len = skip + length, .imm_data = bytes ? 0 : wr->imm_data, .qp_num = to->qp.qp_num}, 0);
}

static int run_datagram(struct qp *qp, const struct ibv_send_wr *wr, const char *bytes, uint32_t length)
{
	struct qp *to = find(qp, &((struct ah *)wr->wr.ud.ah)->attr, wr->wr.ud.remote_qpn);
	REQUIRE(wr->opcode == IBV_WR_SEND && length <= 128u << IBV_MTU_256);
	if (to && to->attr.qkey == wr->wr.ud.remote_qkey && is_ready(to) && rand_r(&seed) % 100u >= loss_percent)
		deliver(to, wr, bytes, length, sizeof(struct ibv_grh));
	return IBV_WC_SUCCESS;
}

static int run_reliable(struct qp *qp, const struct ibv_send_wr *wr, char *bytes, uint32_t length)
{
	struct qp *to = find(qp, &qp->attr.ah_attr, qp->attr.dest_qp_num);
	bool reads = wr->opcode == IBV_WR_RDMA_READ;
	if (!to || to->attr.dest_qp_num != qp->qp.qp_num || to->attr.rq_psn != qp->attr.sq_psn || !leads(to, &to->attr.ah_attr, qp))
		return IBV_WC_RETRY_EXC_ERR;
	REQUIRE(to->attr.path_mtu == qp->attr.path_mtu && qp->attr.rnr_retry == 7);
	REQUIRE(!reads || (qp->attr.max_rd_atomic > 0 && qp->attr.max_rd_atomic <= to->attr.max_dest_rd_atomic));
	if ((wr->opcode == IBV_WR_SEND || wr->opcode == IBV_WR_RDMA_WRITE_WITH_IMM) && !is_ready(to))
		return NOT_READY;
	if (wr->opcode == IBV_WR_SEND) {
		deliver(to, wr, bytes, length, 0);
		return IBV_WC_SUCCESS;
	}
	int access = reads ? IBV_ACCESS_REMOTE_READ : IBV_ACCESS_REMOTE_WRITE;
	char *remote = resolve(to->qp.pd, wr->wr.rdma.rkey, wr->wr.rdma.remote_addr, length, access);
	if (!remote || !(to->attr.qp_access_flags & access)) {
		enter_error(to);
		return IBV_WC_REM_ACCESS_ERR;
	}
	memmove(reads ? bytes : remote, reads ? remote : bytes, length);
	if (wr->opcode == IBV_WR_RDMA_WRITE_WITH_IMM)
		deliver(to, wr, NULL, length, 0);
	return IBV_WC_SUCCESS;
}

static void run(struct qp *qp)
{
	int status = IBV_WC_SUCCESS;
	while (qp->run < qp->posted && status != NOT_READY && !context_of(qp->qp.context)->card->failed) {
		struct request *next = &qp->requests[qp->run % qp->cap.max_send_wr];
		int access = next->wr.opcode == IBV_WR_RDMA_READ ? IBV_ACCESS_LOCAL_WRITE : 0;
		char *bytes = (next->wr.send_flags & IBV_SEND_INLINE)
			? next->bytes : resolve(qp->qp.pd, next->sge.lkey, next->sge.addr, next->sge.length, access);
		status = qp->qp.state == IBV_QPS_ERR ? IBV_WC_WR_FLUSH_ERR
			: !bytes ? IBV_WC_LOC_PROT_ERR
			: qp->qp.qp_type == IBV_QPT_UD ? run_datagram(qp, &next->wr, bytes, next->sge.length)
			: run_reliable(qp, &next->wr, bytes, next->sge.length);
		if (status != NOT_READY)
			finish(qp, status);
		if (status > 0)
			enter_error(qp);
	}
	stalled_count += status == NOT_READY && !qp->stalled;
	qp->stalled = status == NOT_READY;
}

void resume_stalled(void)
{
	if (stalled_count == 0)
		return;
	stalled_count = 0;
	for (int i = 0; i < MAX_OBJECTS; i++)
		if (queue_pairs[i] && queue_pairs[i]->stalled) {
			queue_pairs[i]->stalled = false;
			run(queue_pairs[i]);
		}
}

/* A place in a send queue is free only once a completion at or after it has been read. */
static int post_send(struct ibv_qp *target, struct ibv_send_wr *wr, struct ibv_send_wr **refused)
{
	LOCKED;
	struct qp *qp = (struct qp *)target;
	for (*refused = wr; wr; *refused = wr = wr->next) {
		bool is_inline = wr->send_flags & IBV_SEND_INLINE;
		REQUIRE(target->state >= IBV_QPS_RTS && wr->num_sge == 1 && qp->posted - qp->freed < qp->cap.max_send_wr);
		REQUIRE(wr->sg_list->length > 0); /* a length of 0 means 2 GiB to some cards */
		REQUIRE(!is_inline || (wr->sg_list->length <= qp->cap.max_inline_data && wr->opcode != IBV_WR_RDMA_READ));
		struct request *request = &qp->requests[qp->posted++ % qp->cap.max_send_wr];
		request->wr = *wr;
		request->sge = *wr->sg_list;
		if (is_inline)
			memcpy(request->bytes, (void *)(uintptr_t)request->sge.addr, request->sge.length);
		counts.posts++;
		counts.inlined += is_inline;
		counts.signalled += !!(wr->send_flags & IBV_SEND_SIGNALED);
		counts.rdma += wr->opcode != IBV_WR_SEND && request->sge.length > 8;
	}
	run(qp);
	return 0;
}

static int post_receives(struct receives *queue, struct ibv_recv_wr *wr, struct ibv_recv_wr **refused)
{
	LOCKED;
	for (*refused = wr; wr; *refused = wr = wr->next) {
		REQUIRE(wr->num_sge == 1 && queue->tail - queue->head < queue->size);
		queue->slots[queue->tail++ % queue->size] = (struct receive){wr->wr_id, *wr->sg_list};
	}
	counts.refills++;
	resume_stalled();
	return 0;
}

static int post_recv(struct ibv_qp *qp, struct ibv_recv_wr *wr, struct ibv_recv_wr **refused)
{
	REQUIRE(!qp->srq && qp->state != IBV_QPS_RESET);
	return post_receives(&((struct qp *)qp)->receives, wr, refused);
}

static int post_srq_recv(struct ibv_srq *srq, struct ibv_recv_wr *wr, struct ibv_recv_wr **refused)
{
	return post_receives(&((struct srq *)srq)->receives, wr, refused);
}

static int poll_cq(struct ibv_cq *queue, int most, struct ibv_wc *results)
{
	LOCKED;
	struct cq *cq = (struct cq *)queue;
	int count = 0;
	for (; count < most && cq->head < cq->tail; count++) {
		struct entry *entry = &cq->entries[cq->head++ % queue->cqe];
		results[count] = entry->wc;
		if (entry->frees)
			queue_pairs[entry->wc.qp_num % MAX_OBJECTS]->freed = entry->frees;
	}
	return count;
}

static int req_notify_cq(struct ibv_cq *queue, int solicited_only)
{
	LOCKED;
	REQUIRE(queue->channel && !solicited_only);
	((struct cq *)queue)->armed = true;
	return 0;
}

void install_data_path(struct ibv_context_ops *ops)
{
	*ops = (struct ibv_context_ops){.poll_cq = poll_cq, .req_notify_cq = req_notify_cq, .post_srq_recv = post_srq_recv,
		.post_send = post_send, .post_recv = post_recv};
}
